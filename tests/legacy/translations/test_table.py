"""``boto_dynamodb``."""


def test_a_table_loses_no_index(apply, refused, unchanged):
    def index(name):
        return {"index": [{"name": name}, {"hash_key": name}]}

    table = {"hash_key": "id", "read_capacity_units": 1, "write_capacity_units": 1}
    assert apply("boto_dynamodb.present", "orders", **table, global_indexes=[index("one")])[
        "result"
    ]
    unchanged("boto_dynamodb.present", "label", table_name="orders", **table, global_indexes=[])
    said = refused("boto_dynamodb.present", "orders", **table, global_indexes=[index("two")])
    assert "deletes no index" in said
