rules:
  unpinned-uses:
    config:
      policies:
        # The examples' placeholder for wherever this repository is hosted.
        OWNER/readygate: ref-pin
        "*": hash-pin
