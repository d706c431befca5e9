"""``aws_s3_object``, judged by what the bucket holds."""

import pytest

from salt_ext.aws.s3 import uploads
from tests.support.minion import state

PRESENT, ABSENT = "aws_s3_object.present", "aws_s3_object.absent"


@pytest.fixture
def s3(cloud):
    client = cloud.aws("s3")
    client.create_bucket(Bucket="site")
    return client


@pytest.fixture
def folder(tmp_path):
    for name in ("index.html", "js/app.js", "a b+é.txt", ".git/config"):
        (path := tmp_path / "www" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    return tmp_path / "www"


@pytest.fixture
def run(highstate, s3):
    def run(name="www", function=PRESENT, test=False, **given):
        return highstate({"it": state(function, name=name, bucket="site", **given)}, test=test)

    return run


def held(s3):
    keys = (each["Key"] for each in s3.list_objects_v2(Bucket="site").get("Contents", ()))
    return {key: s3.get_object(Bucket="site", Key=key)["Body"].read().decode() for key in keys}


@pytest.mark.parametrize(("name", "prefix"), [("www", "www/"), ("/www/", "www/"), ("/", "")])
def test_a_folder_follows_its_source(cloud, s3, run, folder, name, prefix):
    run(name, source=str(folder)).ok()
    assert held(s3) == {prefix + it: it for it in ("index.html", "js/app.js", "a b+é.txt")}
    assert (
        s3.head_object(Bucket="site", Key=f"{prefix}js/app.js")["ContentType"] == "text/javascript"
    )
    run(name, source=str(folder)).unchanged()
    (folder / "index.html").write_text("new")
    (folder / "js" / "app.js").unlink()
    cloud.calls.clear()
    planned = run(name, source=str(folder), test=True).changes
    assert run(name, source=str(folder)).ok().changes == planned
    assert cloud.writes() == ["PutParameter", "PutObject", "DeleteObjects"]
    assert held(s3) == {f"{prefix}index.html": "new", f"{prefix}a b+é.txt": "a b+é.txt"}


def test_only_what_it_put_is_deleted(s3, run, folder):
    run(source=str(folder)).ok()
    run("www/other.txt", contents="another state's").ok()
    s3.put_object(Bucket="site", Key="www/upload.png", Body=b"a user's")
    s3.copy_object(Bucket="site", Key="www/copy.html", CopySource="site/www/index.html")
    run(source=str(folder)).unchanged()
    s3.put_object(Bucket="site", Key="www/js/app.js", Body=b"overwritten")
    run(function=ABSENT).ok()
    assert set(held(s3)) == {"www/other.txt", "www/upload.png", "www/copy.html", "www/js/app.js"}
    assert "left alone" in run("www/upload.png", ABSENT, adopt=True).unchanged()["it"]["comment"]


def test_it_overwrites_what_others_put_only_with_adopt(s3, run, folder):
    s3.put_object(Bucket="site", Key="www/index.html", Body=b"theirs")
    for test in (True, False):
        assert "adopt: True" in run(source=str(folder), test=test).failures["it"]
    assert held(s3) == {"www/index.html": "theirs"}
    run(source=str(folder), adopt=True).ok()
    assert held(s3)["www/index.html"] == "index.html"
    run("www/own.txt", contents="another state's").ok()
    (folder / "own.txt").write_text("the folder's")
    assert "www/own.txt" in run(source=str(folder)).failures["it"]


def test_a_new_file_does_not_overwrite_a_strangers_object(s3, run, folder):
    run(source=str(folder)).ok()
    s3.put_object(Bucket="site", Key="www/photo.png", Body=b"a user's")
    (folder / "photo.png").write_text("ours")
    assert "www/photo.png" in run(source=str(folder)).failures["it"]
    assert held(s3)["www/photo.png"] == "a user's"
    run(source=str(folder), adopt=True).ok()
    # From now on it is drift, also in a run that removes another file.
    s3.put_object(Bucket="site", Key="www/photo.png", Body=b"edited")
    (folder / "index.html").unlink()
    run(source=str(folder)).ok()
    assert held(s3)["www/photo.png"] == "ours"


def test_a_namesake_in_another_region_owns_none_of_the_objects(s3, run, folder):
    run(source=str(folder), stack="blue").ok()
    before, elsewhere = held(s3), {"region": "eu-west-1", "stack": "green"}
    assert "adopt: True" in run(source=str(folder), **elsewhere).failures["it"]
    run(source=str(folder / "js"), **elsewhere).ok()
    run(function=ABSENT, **elsewhere).ok()
    assert held(s3) == before


def test_an_edit_that_keeps_the_metadata_is_drift(s3, run):
    run(contents="declared").ok()
    head = s3.head_object(Bucket="site", Key="www")
    kept = {key: head[key] for key in ("Metadata", "ContentType")}
    s3.put_object(Bucket="site", Key="www", Body=b"edited", **kept)
    run(contents="declared").ok()
    assert held(s3) == {"www": "declared"}


def test_a_protected_folder_keeps_a_file_that_has_left(s3, run, folder):
    run(source=str(folder), protect=True).ok()
    (folder / "index.html").unlink()
    assert "protect: False" in run(source=str(folder)).failures["it"]
    assert "www/index.html" in held(s3)
    removed = run(source=str(folder), protect=False).ok()["it"]["removed"]
    assert [each["id"] for each in removed] == ["www/index.html"]
    assert "www/index.html" not in held(s3)


def test_a_file_becomes_a_folder_and_back(s3, run, folder):
    run(contents="text").ok()
    run(source=str(folder)).ok()
    assert "www" not in held(s3)
    assert "text" not in repr(run(contents="text").ok())
    assert held(s3) == {"www": "text"}


def test_a_large_file_goes_in_parts(cloud, s3, run, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "PART_SIZE", 5 * 2**20)
    (path := tmp_path / "big").write_text(text := "0123456789" * 2**19 + "end")
    cloud.refuse("CompleteMultipartUpload", "AccessDenied", status=403)
    assert run(source=str(path)).failures
    assert "Uploads" not in s3.list_multipart_uploads(Bucket="site")
    run(source=str(path)).ok()
    assert cloud.count_calls("UploadPart") == 4 and held(s3) == {"www": text}
    run(source=str(path)).unchanged()


def test_a_prune_and_a_destroy_need_no_more_consent(cloud, infra, folder):
    bucket = {"site": state("aws_s3_bucket.present")}
    kept = {it: state(PRESENT, bucket="site", contents=it) for it in "ab"}
    www = {"www": state(PRESENT, bucket="site", source=str(folder))}
    infra.ok("apply", bucket | kept | www, stack="shop")
    infra.ok("apply", bucket | kept, stack="shop", prune=True)
    s3 = cloud.aws("s3")
    assert held(s3) == {"a": "a", "b": "b"}
    s3.put_object(Bucket="site", Key="upload", Body=b"a user's")
    assert infra("destroy", bucket | kept, stack="shop", confirm=True)["retcode"]
    assert "upload" in held(s3)
    s3.delete_object(Bucket="site", Key="upload")
    infra.ok("destroy", stack="shop", confirm=True)
    assert cloud.leftovers() == []


def test_a_saved_plan_puts_no_other_content(s3, infra, folder, tmp_path):
    sls, saved = {"www": state(PRESENT, bucket="site", source=str(folder))}, str(tmp_path / "plan")
    assert "states" in infra("plan", sls, save=saved)
    (folder / "index.html").write_text("not reviewed")
    assert infra("apply", plan=saved)["retcode"] and held(s3) == {}
    (folder / "index.html").write_text("index.html")
    infra.ok("apply", plan=saved)


@pytest.mark.parametrize(
    ("name", "given", "said"),
    [
        ("a", {}, "`source`"),
        ("a", {"source": "/a", "contents": "b"}, "not both"),
        ("a", {"source": "/no/such/file"}, "cannot read"),
        ("a", {"source": "salt://nowhere"}, "no file was found"),
        ("a", {"contents": "None"}, "not set"),
        ("/", {"contents": "b"}, "Only a folder"),
        ("logs/", {"contents": ""}, "Only a folder"),
        ("images/", {"source": __file__}, "Only a folder"),
    ],
)
def test_bad_input_fails_before_any_write(cloud, run, name, given, said):
    assert said in run(name, **given).failures["it"]
    assert cloud.writes() == []


def test_an_empty_folder_deletes_nothing(s3, run, folder, tmp_path):
    run(source=str(folder)).ok()
    (tmp_path / "empty").mkdir()
    assert "has no files" in run(source=str(tmp_path / "empty")).failures["it"]
    assert len(held(s3)) == 3
