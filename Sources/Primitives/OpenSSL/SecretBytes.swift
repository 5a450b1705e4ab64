import COpenSSL

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Zeroed memory that is kept out of swap where the system allows it, and wiped when it is released.
package final class SecretBytes {
  private let pages: UnsafeMutableRawBufferPointer
  private let count: Int

  package init(count: Int) {
    // Locks do not nest, so a secret that shared a page would be unlocked when its neighbour went.
    let page = sysconf(Int32(_SC_PAGESIZE))
    self.count = count
    pages = .allocate(byteCount: (count / page + 1) * page, alignment: page)
    pages.initializeMemory(as: UInt8.self, repeating: 0)
    if let start = pages.baseAddress { _ = mlock(start, pages.count) }
  }

  deinit {
    OPENSSL_cleanse(pages.baseAddress, count)
    if let start = pages.baseAddress { _ = munlock(start, pages.count) }
    pages.deallocate()
  }

  package func withBytes<R>(_ body: (UnsafeMutableRawBufferPointer) throws -> R) rethrows -> R {
    try withExtendedLifetime(self) { try body(UnsafeMutableRawBufferPointer(rebasing: pages[..<count])) }
  }
}

extension [UInt8] {
  /// Zeroes the elements in a way that the optimizer cannot drop. Other copies of the array keep theirs.
  package mutating func wipe() {
    withUnsafeMutableBytes { OPENSSL_cleanse($0.baseAddress, $0.count) }
  }
}
