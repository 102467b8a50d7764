"""The trial model, which runs on this machine and needs no key."""

from sessions_app.providers.builtin.download import DownloadStatus, download_status, start_download

__all__ = ["DownloadStatus", "download_status", "start_download"]
