extension [UInt8] {
  /// Appends `count` zeros and lets `fill` overwrite them. Unlike `reserveCapacity`, this grows by doubling.
  @inline(__always)
  package mutating func append(count: Int, filledBy fill: (UnsafeMutableRawBufferPointer) throws -> Void) rethrows {
    let start = self.count
    append(contentsOf: repeatElement(0, count: count))
    try withUnsafeMutableBytes { try fill(UnsafeMutableRawBufferPointer(rebasing: $0[start...])) }
  }
}
