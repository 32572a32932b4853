from likely.cli import main

main()
