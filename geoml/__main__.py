from geoml.cli import main

main()
