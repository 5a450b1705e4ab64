import Primitives

/// How an envelope's nonces are drawn. Each is 96 random bits, whichever way.
package enum NonceDraw: Sendable {
  /// For whatever may outlive a `fork`: parent and child would both use nonces that had been drawn ahead.
  case singly
  /// One call to the generator costs more than sealing a value, so a walk draws many at a time.
  case ahead
  /// As `ahead`, and each draw is used in sorted order. Envelopes that are sealed together then lie together in an
  /// index on their column, and a batch changes a few of its pages, not one for each row.
  case sorted
}

/// Random nonces for one thread.
final class NonceSource {
  private typealias Nonce = (UInt32, UInt32, UInt32)

  private let draw: NonceDraw
  private var nonces = UnsafeMutableBufferPointer<Nonce>.allocate(capacity: 0)
  private var used = 0

  init(_ draw: NonceDraw) {
    self.draw = draw
  }

  deinit { nonces.deallocate() }

  /// Valid until the next call.
  func next() throws -> UnsafeRawBufferPointer {
    if used == nonces.count { try refill() }
    used += 1
    return UnsafeRawBufferPointer(UnsafeBufferPointer(rebasing: nonces[used - 1..<used]))
  }

  /// Sorted draws grow, so that a small table does not pay for a large one's. The largest takes 1.5 MB.
  private var nextCount: Int {
    switch draw {
    case .singly: 1
    case .ahead: 256
    case .sorted: min(max(8 * nonces.count, 256), 1 << 17)
    }
  }

  private func refill() throws {
    if case let count = nextCount, count != nonces.count {
      nonces.deallocate()
      nonces = .allocate(capacity: count)
    }
    // Should the generator fail, none may be used.
    used = nonces.count
    try RandomBytes.fill(UnsafeMutableRawBufferPointer(nonces))
    if draw == .sorted { nonces.sort { $0.0.bigEndian < $1.0.bigEndian } }
    used = 0
  }
}
