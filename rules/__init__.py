"""The rule pages, installed as `spirolo_pages`."""
