import StoreAPI

/// How far a scrub got, so that the next one need not repeat a rewrite, and can accept one that an administrator made.
struct UnfinishedScrub: Recorded, Equatable, Sendable {
  static let table = StateTable.meta
  static let name = "unfinished_scrub"
  var recordName: String { Self.name }

  var command: String
  /// The number of entries in the history, with that command's own. Any further one may have replaced more values.
  var historyLength: Int
  var targets: [ScrubRequest.Target]
  var mark: ScrubMark
}
