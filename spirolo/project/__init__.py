"""What a project's layout, manifests and runner configuration say."""
