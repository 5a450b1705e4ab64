import Synchronization

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Zeroed memory that is kept out of swap where the system allows it, and wiped when it is released.
package final class SecretBytes {
  /// Locks do not nest, so a page that secrets share stays locked, and its slots are used again.
  private static let freeSlots = Mutex<[UInt]>([])
  private static let slotSize = 32
  private static let page = sysconf(Int32(_SC_PAGESIZE))

  private let memory: UnsafeMutableRawBufferPointer
  private let count: Int

  package init(count: Int) {
    self.count = count
    guard count <= Self.slotSize else {
      memory = Self.lockedPages(count / Self.page + 1)
      return
    }
    let address = Self.freeSlots.withLock { slots in
      if slots.isEmpty {
        let start = UInt(bitPattern: Self.lockedPages(1).baseAddress)
        slots = Array(stride(from: start, to: start + UInt(Self.page), by: Self.slotSize))
      }
      return slots.removeLast()
    }
    memory = UnsafeMutableRawBufferPointer(start: UnsafeMutableRawPointer(bitPattern: address), count: Self.slotSize)
  }

  deinit {
    memory.wipe()
    let address = UInt(bitPattern: memory.baseAddress)
    if count <= Self.slotSize {
      Self.freeSlots.withLock { $0.append(address) }
    } else if let start = memory.baseAddress {
      _ = munlock(start, memory.count)
      memory.deallocate()
    }
  }

  package func withBytes<R>(_ body: (UnsafeMutableRawBufferPointer) throws -> R) rethrows -> R {
    try withExtendedLifetime(self) { try body(UnsafeMutableRawBufferPointer(rebasing: memory[..<count])) }
  }

  private static func lockedPages(_ count: Int) -> UnsafeMutableRawBufferPointer {
    let pages = UnsafeMutableRawBufferPointer.allocate(byteCount: count * page, alignment: page)
    pages.initializeMemory(as: UInt8.self, repeating: 0)
    if let start = pages.baseAddress { _ = mlock(start, pages.count) }
    return pages
  }
}

extension UnsafeMutableRawBufferPointer {
  /// Zeroes it in a way that the optimizer cannot drop.
  func wipe() {
    guard let baseAddress else { return }
    #if canImport(Glibc)
      explicit_bzero(baseAddress, count)
    #else
      _ = memset_s(baseAddress, count, 0, count)
    #endif
  }
}

extension [UInt8] {
  /// Other copies of the array keep their elements.
  package mutating func wipe() { withUnsafeMutableBytes { $0.wipe() } }
}
