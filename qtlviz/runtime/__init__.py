"""The thread pool, progress and cancelling, the cache and the user's folders."""
