"""What people do on the site about their accounts. `client` is one of `Application.visitor`."""

import re

CODE = "otter lamp pebble 7291"
PASSWORD = "walnut harbour fiddle"


def token(client):
    """The token of the client's forms, or nothing if it is not signed in."""
    found = re.search(r'name="token" value="(\w+)"', client.get("/me/account").text)
    return found[1] if found else ""


def post(client, path, **form):
    return client.post(path, data={"token": token(client), **form})


def who(client):
    """The author and the member that the client is signed in as, or None."""
    answer = client.get("/api/me")
    return (answer.json["author"], answer.json["member"]) if answer.status_code == 200 else None


def sign_up(client, name, password=PASSWORD, code=CODE):
    return client.post("/sign-up", data={"code": code, "name": name, "password": password})


def sign_in(client, name, password=PASSWORD, **more):
    return client.post("/sign-in", data={"name": name, "password": password, **more})


def open_link(client, link):
    return client.post("/join", data={"link": link, "ask": "first"})


def signed_up(site, name):
    client = site.visitor()
    assert sign_up(client, name).status_code == 303
    return client


def teammate(site, link, name):
    client = site.visitor()
    form = {"link": link, "name": name, "password": PASSWORD}
    assert client.post("/join", data=form).status_code == 303
    return client


def made_link(client, path, **form):
    return re.search(r"http://localhost/join#\w+", post(client, path, **form).text)[0]


def bearer(link):
    return {"Authorization": f"Bearer {link.partition('#')[2]}"}
