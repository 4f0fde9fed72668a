"""What the evidence so far says. Only `Knowledge` changes it; all else reads its `Facts`."""
