format_version: 1
title: Two dogs
scenario: scenario.yaml
vary:
  dog.strategy: [center, substitute_goal]
trials: 3
