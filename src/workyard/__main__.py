from workyard.cli.main import main

main()
