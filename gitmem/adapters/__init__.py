"""A vault behind the memory interface of another library. Each adapter's library is an extra."""
