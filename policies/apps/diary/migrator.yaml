# A sports diary on Postgres, end to end: each user encrypts their own rows, with no main key.
version: 1
batch_size: 10

tables:
  workouts:
    key_per: user_id
    first: "day > DATE '2024-01-20'"
    fields:
      notes: {bind: none}
