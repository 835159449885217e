from authoring.cli.main import main

raise SystemExit(main())
