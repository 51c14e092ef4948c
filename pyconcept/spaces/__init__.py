"""Version spaces and the questions that they answer."""
