#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// A failed allocation ends the process with no message, so the need is held against the limits beforehand.
enum Memory {
  /// The most copies of a value that the database's library and we hold at once, with room for the encoding.
  private static let copies = 8
  /// A smaller value is no more than a batch of ordinary ones.
  private static let smallestLargeValue = 4 << 20

  static func shortfall(forValueOf bytes: Int) -> (needed: Int, allowed: Int)? {
    guard bytes >= smallestLargeValue, case let allowed = limit, bytes * copies > allowed else { return nil }
    return (bytes * copies, allowed)
  }

  private static var limit: Int {
    #if canImport(Glibc)
      let resources = [RLIMIT_AS, RLIMIT_DATA].map { __rlimit_resource_t($0.rawValue) }
    #else
      let resources = [RLIMIT_AS, RLIMIT_DATA]
    #endif
    let own = resources.map { resource in
      var limit = rlimit()
      return getrlimit(resource, &limit) == 0 ? Int(clamping: limit.rlim_cur) : .max
    }
    let group = try? String(contentsOfFile: "/sys/fs/cgroup/memory.max", encoding: .utf8)
    return own.reduce(
      min(Int(clamping: ProcessInfo.processInfo.physicalMemory), group.flatMap { Int($0.dropLast()) } ?? .max), min)
  }
}
