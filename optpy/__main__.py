from optpy.cli import main

main()
