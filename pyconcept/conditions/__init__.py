"""Each hypothesis language, as one way of making conditions."""
