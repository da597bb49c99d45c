"""The status table, installed as `spirolo_status`."""
