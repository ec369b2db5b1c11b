site_name: sheepdog
site_dir: build/site
use_directory_urls: false  # so that the site also opens from its files, without a server
theme:
  name: readthedocs
  highlightjs: false  # it would come from the internet; Pygments colours the code instead
  navigation_depth: 2
extra_css: [site.css]
markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}
plugins: []  # the default search needs a server
hooks: [tools/site_hooks.py]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Tutorial:
      - tutorial/first-steps.md
  - How-to guides:
      - how-to/install.md
      - how-to/launching.md
      - how-to/own-node.md
      - how-to/scenarios.md
      - how-to/viewer.md
      - how-to/bags.md
      - how-to/tracks.md
      - how-to/fitting.md
      - how-to/sweeps.md
      - how-to/benchmark.md
      - how-to/tuning.md
      - how-to/extending.md
      - how-to/debugging.md
      - how-to/sensors.md
      - how-to/learning.md
      - how-to/measures.md
      - how-to/tasks.md
      - how-to/terrain.md
      - how-to/arena-files.md
      - how-to/robotarium.md
      - how-to/lidar.md
      - how-to/turtlebots.md
      - how-to/robots.md
      - how-to/robot-sweeps.md
      - how-to/firmware.md
  - Reference:
      - reference/glossary.md
      - reference/keys.md
      - reference/topics.md
      - reference/api.md
      - reference/analysis.md
      - reference/safety.md
      - reference/camera.md
      - reference/protocol.md
  - Explanation:
      - architecture.md
      - explanation/model.md
      - explanation/tasks.md
      - explanation/replication.md
      - explanation/dogs.md
      - explanation/collie.md
      - explanation/light.md
      - explanation/emulation.md
      - explanation/performance.md
