"""Start the command line. Unlike `python -m`, this imports nothing from the working directory."""

import signal
import sys

if __name__ == '__main__':
    sys.argv[0] = 'sheepdog'
    try:
        # ./sheepdog may hold Ctrl-C back until here, since Python cannot take it while it starts.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        from sheepdog_bringup.cli import main

        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
