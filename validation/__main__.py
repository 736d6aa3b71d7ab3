"""python -m validation"""

from validation.replication.command import main

if __name__ == "__main__":
    main()
