"""A second officer's consent to reveals and erasures."""

from sessions_app.approvals.gate import Act, Kind, approved, is_required, teams_of

__all__ = ["Act", "Kind", "approved", "is_required", "teams_of"]
