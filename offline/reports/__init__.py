"""What training and evaluation show and save."""
