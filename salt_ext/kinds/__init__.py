"""What each state takes, observes and plans. One file per resource."""
