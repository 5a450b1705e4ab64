import FieldCrypto

/// The owners' keys that one job has unwrapped, and how lately their rows were seen.
struct OwnerKeyCache {
  private struct Entry {
    var place: KeyShelf.Place
    var wrapHash: Int
    /// In which its row was last found to have that wrap.
    var period: Int
  }

  /// About 5 MB. A full cache keeps what it has, which serves owners in any order as well as any other choice.
  private static let limit = 49_000
  /// Reading a row again takes about a twentieth of this.
  private static let lifetimePerKey = Duration.microseconds(200)

  private let shelf = KeyShelf()
  private var entries: [OwnerID: Entry] = [:]
  /// Within one, nothing has been seen to change `user_keys`.
  private var period = 0
  private var periodStart = ContinuousClock.now
  private(set) var foreignWriteMark: Int?

  /// Ends the period if somebody else has written, or after one to ten seconds, by the number of keys.
  mutating func age(foreignWriteMark mark: Int?) {
    let lifetime = max(.seconds(1), Self.lifetimePerKey * entries.count)
    guard mark != foreignWriteMark || periodStart.duration(to: .now) > lifetime else { return }
    period += 1
    periodStart = .now
    foreignWriteMark = mark
  }

  func key(of owner: OwnerID, ifSeenInThisPeriod: Bool) -> EncryptionKey? {
    guard let entry = entries[owner], !ifSeenInThisPeriod || entry.period == period else { return nil }
    return shelf[entry.place]
  }

  func matches(_ row: WrappedOwnerKey) -> Bool { entries[row.ownerID]?.wrapHash == Self.hash(of: row) }

  /// The key in a row that has just been read. `unwrap` is called only for a wrap that is new.
  mutating func key(in row: WrappedOwnerKey, unwrap: () throws -> EncryptionKey?) rethrows -> EncryptionKey? {
    let wrapHash = Self.hash(of: row)
    if let known = entries.removeValue(forKey: row.ownerID), known.wrapHash == wrapHash {
      entries[row.ownerID] = Entry(place: known.place, wrapHash: wrapHash, period: period)
      return shelf[known.place]
    }
    guard let key = try unwrap() else { return nil }
    if shelf.count < Self.limit {
      entries[row.ownerID] = Entry(place: shelf.add(key), wrapHash: wrapHash, period: period)
    }
    return key
  }

  mutating func forget(_ owner: OwnerID) { entries[owner] = nil }

  private static func hash(of row: WrappedOwnerKey) -> Int {
    var hasher = Hasher()
    var wrap = row.wrappedDEK
    wrap.withUTF8 { hasher.combine(bytes: UnsafeRawBufferPointer($0)) }
    return hasher.finalize()
  }
}
