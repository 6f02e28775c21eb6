"""`twicefit app`: a page in the browser, and the server on this machine that it talks to.

The page (`page/`) edits the content of an analysis file. The server hands that to a worker process
(`work/`), which runs it as the command would and streams back what becomes of it.
"""
