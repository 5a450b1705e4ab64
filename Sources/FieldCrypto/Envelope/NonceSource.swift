import Primitives

/// Random nonces for one thread.
final class NonceSource {
  private let nonces: UnsafeMutableRawBufferPointer
  private var unusedBytes = 0

  /// One call to the generator costs more than sealing a value, so a walk draws many at a time. Nothing that may
  /// outlive a `fork` can do so: parent and child would both use the nonces that were left.
  init(drawsAhead: Bool) {
    nonces = .allocate(byteCount: (drawsAhead ? 256 : 1) * AESGCM.nonceSize, alignment: 1)
  }

  deinit { nonces.deallocate() }

  /// Valid until the next call.
  func next() throws -> UnsafeRawBufferPointer {
    if unusedBytes == 0 {
      try RandomBytes.fill(nonces)
      unusedBytes = nonces.count
    }
    unusedBytes -= AESGCM.nonceSize
    return UnsafeRawBufferPointer(rebasing: nonces[unusedBytes..<unusedBytes + AESGCM.nonceSize])
  }
}
