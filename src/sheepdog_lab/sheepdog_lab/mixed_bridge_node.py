"""The executable of release 0.1, which has moved."""

from sheepdog_emulation.mixed_bridge_node import main

if __name__ == '__main__':
    main()
