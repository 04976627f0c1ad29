"""What each form of corpus means, and choosing sentences from one."""
