#!/usr/bin/env python
from spanlock_server.config.manage import main

if __name__ == "__main__":
    main()
