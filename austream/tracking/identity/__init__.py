"""Who is who in one recording. What is known of people does not outlast the run."""
