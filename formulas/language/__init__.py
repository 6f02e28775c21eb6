"""The formula language: text in, expression trees and terms out. Nothing here runs user code."""
