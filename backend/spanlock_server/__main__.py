from spanlock_server.config.manage import main

main()
