"""Video files, photos and cameras, all read as frames."""
