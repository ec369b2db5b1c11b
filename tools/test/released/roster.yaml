# Calibrated on emulated robots by sheepdog calibrate.
format_version: 1
radios:
- {port: /dev/ttyUSB0, baud: 115200}
robots:
  dog_0:
    id: 1
    address: '0x0013A20041000001'
    calibration:
      gains: [1.004, 0.984, 1.009, 1.003]
      k: 28.71
      range: 2.01
      left: {gain: 0.007877, offset: 0.05, dead_band: 3}
      right: {gain: 0.00791, offset: 0.05, dead_band: 3}
  sheep_0:
    id: 2
    address: '0x0013A20041000002'
    calibration:
      gains: [1.014, 0.991, 1.003, 0.991]
      k: 28.42
      range: 2.12
      left: {gain: 0.007571, offset: 0.05, dead_band: 3}
      right: {gain: 0.007883, offset: 0.06, dead_band: 3}
  sheep_1:
    id: 3
    address: '0x0013A20041000003'
    calibration:
      gains: [1.002, 0.994, 1.0, 1.004]
      k: 28.16
      range: 2.25
      left: {gain: 0.007766, offset: 0.09, dead_band: 3}
      right: {gain: 0.00777, offset: 0.02, dead_band: 3}
  sheep_2:
    id: 4
    address: '0x0013A20041000004'
    calibration:
      gains: [0.994, 1.012, 0.997, 0.997]
      k: 28.58
      range: 2.16
      left: {gain: 0.007584, offset: 0.03, dead_band: 3}
      right: {gain: 0.007945, offset: 0.02, dead_band: 3}
  goal: {id: 5, address: '0x0013A20041000005'}
motion_capture: null
safety: {max_speed: 0.5, max_turn_rate: 4.0, low_battery: 4.2}
flash: {settle_ms: 22, guard_ms: 4, mains_hz: 50, min_rate: 2.0}
emulation: {batch: 0, calibrate: true, packet_loss: 0.1, jitter: 0.02, dead_node_delay: 4.8, radio_buffers: 12,
  clock_drift: 5.0e-05, heading_drift: 0.0005, response_ms: 3.9, flicker: 0.3, acceleration: 6.0}
