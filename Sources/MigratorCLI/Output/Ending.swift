import MigrationEngine
import StoreAPI
import Wording

/// How a command has ended, whether with a summary or an error: the `finished` event, or a failed command's object.
struct Ending {
  var summary: Summary
  var blockers: [Finding] = []
}

extension Ending {
  init(_ error: MigrationError) {
    let hint: Advice? = error.blockers.isEmpty ? nil : "apply each blocker's remedy, then repeat the command"
    self.init(
      summary: Summary(error.kind == .stopped ? .stopped : .failed, error.message, hint: error.hint ?? hint),
      blockers: error.blockers)
  }
}

extension Ending: Encodable {
  private enum CodingKeys: CodingKey {
    case status, message, error, hint, migration, counts, problems, blockers
  }

  func encode(to encoder: any Encoder) throws {
    var members = encoder.container(keyedBy: CodingKeys.self)
    try members.encode(summary.status, forKey: .status)
    try members.encode(summary.message, forKey: .message)
    if summary.status == .failed { try members.encode(summary.message, forKey: .error) }
    try members.encode(summary.hint, forKey: .hint)
    try members.encodeIfPresent(summary.migration, forKey: .migration)
    try members.encode(summary.counts, forKey: .counts)
    try members.encode(summary.problems, forKey: .problems)
    try members.encode(blockers, forKey: .blockers)
  }
}
