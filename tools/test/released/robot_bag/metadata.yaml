rosbag2_bagfile_information:
  version: 9
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1798275124726511054
  duration:
    nanoseconds: 11531235652
  message_count: 1357
  topics_with_message_count:
  - topic_metadata:
      name: /diagnostics
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
    message_count: 8
  - topic_metadata:
      name: /dog_0/battery
      type: sensor_msgs/msg/BatteryState
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_4bee5dfce981c98faa6828b868307a0a73f992ed0789f374ee96c8f840e69741
    message_count: 32
  - topic_metadata:
      name: /dog_0/cmd_vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 9
  - topic_metadata:
      name: /dog_0/heading
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 32
  - topic_metadata:
      name: /dog_0/light
      type: sheepdog_msgs/msg/LightReadings
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_27b94a43d94001b367abbb32522673d6f27226a3586acac4eaaa09836340fbda
    message_count: 32
  - topic_metadata:
      name: /dog_0/percept
      type: sheepdog_msgs/msg/Percept
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_87075fde0552d4aeccc144a4a9ec9cfaa5397606a332e00d60bd179de64a7f98
    message_count: 9
  - topic_metadata:
      name: /dog_0/status
      type: sheepdog_msgs/msg/DogStatus
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_cf5a7ce689e46624ba59c1bee54b1e0453e133ab825049b103c520c85d4b601d
    message_count: 9
  - topic_metadata:
      name: /emulator/truth
      type: sheepdog_msgs/msg/HerdState
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_206073d732dc1406e4da4202a1dfd1408669f46222bd7f6731c9248e6b3c16f0
    message_count: 739
  - topic_metadata:
      name: /herd/acknowledgements
      type: sheepdog_msgs/msg/Acknowledgement
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_8607d77f957ce7e5ac8179ea46032342e511668b76bc987b58d6913d0c9b5c3a
    message_count: 19
  - topic_metadata:
      name: /herd/markers
      type: visualization_msgs/msg/MarkerArray
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
    message_count: 9
  - topic_metadata:
      name: /herd/provenance
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
    message_count: 1
  - topic_metadata:
      name: /herd/scenario
      type: sheepdog_msgs/msg/ScenarioRevision
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_9a4458d6b5c7aa2049c88abb85a374c303b40b699b51f6e75f8421d5f20283bd
    message_count: 1
  - topic_metadata:
      name: /herd/state
      type: sheepdog_msgs/msg/HerdState
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_206073d732dc1406e4da4202a1dfd1408669f46222bd7f6731c9248e6b3c16f0
    message_count: 9
  - topic_metadata:
      name: /herd/status
      type: sheepdog_msgs/msg/RunStatus
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_e65febfce849f51fe482061168c27303c7da11bfb3400875031ddefa6e460461
    message_count: 9
  - topic_metadata:
      name: /robots/status
      type: sheepdog_msgs/msg/FleetStatus
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_37c41612f3c46addca5d52d80d4492aad09051eb0a72b8dcf93d09946e525105
    message_count: 43
  - topic_metadata:
      name: /sheep_0/battery
      type: sensor_msgs/msg/BatteryState
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_4bee5dfce981c98faa6828b868307a0a73f992ed0789f374ee96c8f840e69741
    message_count: 38
  - topic_metadata:
      name: /sheep_0/cmd_vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 9
  - topic_metadata:
      name: /sheep_0/heading
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 38
  - topic_metadata:
      name: /sheep_0/light
      type: sheepdog_msgs/msg/LightReadings
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_27b94a43d94001b367abbb32522673d6f27226a3586acac4eaaa09836340fbda
    message_count: 38
  - topic_metadata:
      name: /sheep_0/percept
      type: sheepdog_msgs/msg/Percept
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_87075fde0552d4aeccc144a4a9ec9cfaa5397606a332e00d60bd179de64a7f98
    message_count: 9
  - topic_metadata:
      name: /sheep_1/battery
      type: sensor_msgs/msg/BatteryState
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_4bee5dfce981c98faa6828b868307a0a73f992ed0789f374ee96c8f840e69741
    message_count: 37
  - topic_metadata:
      name: /sheep_1/cmd_vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 9
  - topic_metadata:
      name: /sheep_1/heading
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 37
  - topic_metadata:
      name: /sheep_1/light
      type: sheepdog_msgs/msg/LightReadings
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_27b94a43d94001b367abbb32522673d6f27226a3586acac4eaaa09836340fbda
    message_count: 37
  - topic_metadata:
      name: /sheep_1/percept
      type: sheepdog_msgs/msg/Percept
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_87075fde0552d4aeccc144a4a9ec9cfaa5397606a332e00d60bd179de64a7f98
    message_count: 9
  - topic_metadata:
      name: /sheep_2/battery
      type: sensor_msgs/msg/BatteryState
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_4bee5dfce981c98faa6828b868307a0a73f992ed0789f374ee96c8f840e69741
    message_count: 39
  - topic_metadata:
      name: /sheep_2/cmd_vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 9
  - topic_metadata:
      name: /sheep_2/heading
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 39
  - topic_metadata:
      name: /sheep_2/light
      type: sheepdog_msgs/msg/LightReadings
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_27b94a43d94001b367abbb32522673d6f27226a3586acac4eaaa09836340fbda
    message_count: 39
  - topic_metadata:
      name: /sheep_2/percept
      type: sheepdog_msgs/msg/Percept
      serialization_format: cdr
      offered_qos_profiles:
      - history: unknown
        depth: 0
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_87075fde0552d4aeccc144a4a9ec9cfaa5397606a332e00d60bd179de64a7f98
    message_count: 9
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - robot_bag_0.mcap
  files:
  - path: robot_bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798275124726511054
    duration:
      nanoseconds: 11531235652
    message_count: 1357
  custom_data:
    sheepdog: '{"format_version": 1, "launched": "2026-12-26T08:51:49+00:00", "platform": "Linux-7.3.0-fc-v793-x86_64-with-glibc2.36", "ros_distro": "jazzy", "versions": {"sheepdog": "0.1.0", "python": "3.11.7", "sheepdog commit": "d2b7597b2347", "numba": "0.68.1", "llvmlite": "0.50.0", "numpy": "2.4.6", "scipy": "1.17.1", "shapely": "2.2.0", "mcap": "1.6.0", "rclpy": "7.1.5"}, "plugins": {"sheep": {"name": "zones", "version": "sheep_agent 0.1.0"}, "dog": {"name": "substitute_goal", "version": "dog_agent 0.1.0"}}, "launch": {"scenario": "robots", "backend": "emulated", "seed": null, "rate": null, "set": "steps=8", "view": false, "hold": false, "record": "/lab/robot_bag", "summary": "/lab/robot_summary.json", "processes": "shared", "robots": "roster.yaml", "arm": true, "domain": null, "network": "loopback", "only": null}, "seed": 0, "tags": {}}'
  ros_distro: jazzy
