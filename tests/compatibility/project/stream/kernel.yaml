variants:
  app:
    build: ["{cc}", "{flags}", stream.c, -o, stream]
    run: [./stream, "{size}"]
    regions:
      fill: {regex: '^Fill: (\S+)', unit: us, bytes: 8 * size}
      sum: {regex: '^Sum: (\S+)', unit: us, bytes: 8 * size}
    output:
      checksum: 'Checksum = (\S+)'
