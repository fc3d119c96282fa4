"""What each criterion converges on with infinite data."""
