"""python -m validation.risk"""

from validation.risk.command import main

if __name__ == "__main__":
    main()
