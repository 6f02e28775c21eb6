"""Put every request to both engines, and compare their answers."""
