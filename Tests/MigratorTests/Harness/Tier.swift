import Foundation

/// `make test` samples the faults and leaves out those in `slow-tests.txt`. `make test-full` makes up for both.
enum Tier {
  static let isFull = ProcessInfo.processInfo.environment["MIGRATOR_TEST_FULL"] != nil

  /// The steps of a command at which to strike: every `stride`th, or a sample of those.
  static func faultSteps(from first: Int = 1, by stride: Int = 1) -> StrideTo<Int> {
    Swift.stride(from: first, to: 100_000, by: isFull ? stride : stride * sampling)
  }

  /// It has no factor in common with the number of kinds of fault, so that they still take turns.
  private static let sampling = 11
}
