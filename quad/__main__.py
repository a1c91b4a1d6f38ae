from quad.cli.app import main

main()
