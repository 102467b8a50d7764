"""One message's way: `screening`, then `ledger`, then `answering`."""
