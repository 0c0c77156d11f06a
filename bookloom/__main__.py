"""`python -m bookloom`."""

from bookloom.cli import main

if __name__ == "__main__":
    main()
