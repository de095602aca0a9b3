"""An LMS of one course, made of lti1p3platform. Usage: lms.py ADDRESS_OF_WARPSCHOOL

The library makes and checks every message and token. This file only gives it routes, people and memory.
"""

import sys
from html import escape
from typing import Any

from flask import Flask, Response, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import (
    AssignmentsGradesService,
    NamesRoleProvisioningService,
)
from serving import serve

Json = dict[str, Any]

TOOL = sys.argv[1]
KEY = JWK.generate(kty="RSA", size=2048)
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
PEOPLE = {
    "tess": "Instructor",
    "ada": "Learner",
    "ben": "Learner",
    "cyd": "Learner",
    "dee": "Learner",
}

app = Flask(__name__)
links: list[Json] = []
scores: list[Json] = []


def own(path: str) -> str:
    return request.host_url.rstrip("/") + path


def member(user: str) -> Json:
    return {
        "user_id": user,
        "roles": [ROLE + PEOPLE[user]],
        "name": user.title(),
        "email": f"{user}@example.edu",
    }


class Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, **_: Any) -> None:
        self._registration = (
            Registration()
            .set_iss(own(""))
            .set_client_id("warpschool")
            .set_deployment_id("1")
            .set_oidc_login_url(f"{TOOL}/lti/login")
            .set_launch_url(f"{TOOL}/lti/launch")
            .set_deeplink_launch_url(f"{TOOL}/lti/launch")
            .set_tool_key_set_url(f"{TOOL}/lti/jwks")
            .set_platform_public_key(KEY.export_to_pem().decode())
            .set_platform_private_key(
                KEY.export_to_pem(private_key=True, password=None).decode()
            )
        )

    def get_registration_by_params(self, **_: Any) -> Registration:
        return self._registration


class FlaskRequest(Request):
    def build_metadata(self, _: Any) -> Json:
        query = {
            name: int(value) if value.isdigit() else value
            for name, value in request.args.items()
        }
        body = request.get_json(silent=True)
        return {
            "method": request.method,
            "get_data": query,
            "headers": request.headers,
            "json": body,
        }


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, **hints: Any) -> None:
        self._lti_message_hint = hints["place"]

    def get_redirect(self, url: str) -> ResponseReturnValue:
        return redirect(url)


class Launch(LTIAdvantageMessageLaunchAbstract):
    def get_preflight_response(self) -> Json:
        return request.args.to_dict()

    def prepare_launch(self, preflight_response: Json) -> None:
        user, place = (
            member(preflight_response["login_hint"]),
            preflight_response["lti_message_hint"],
        )
        self.set_user_data(user["user_id"], user["roles"], user["name"], user["email"])
        self.set_launch_context_claim("gpu-101", context_title="GPU 101")
        self.set_nrps(own("/members?limit=2"))
        if place == "new":
            self.set_dl(own("/links"), extra_data={"place": place})
            return
        self.set_resource_link_claim(place)
        self.set_custom_parameters_claim(links[int(place)]["custom"])
        self.set_ags(own("/columns"), own(f"/columns/{place}?type=1"))

    def render_launch_form(self, launch_data: Json, **_: Any) -> str:
        fields = (
            f'<input type="hidden" name="{it}" value="{launch_data[it]}">'
            for it in ("id_token", "state")
        )
        form = f'<form method="post" action="{launch_data["launch_url"]}">{"".join(fields)}</form>'
        return form + "<script>document.forms[0].submit()</script>"


class Grades(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = update_lineitem = (
        delete_lineitem
    ) = get_results = None

    def update_score(self, line_item_id: str, score: Json) -> UpdateScoreStatus:
        scores.append(
            {"column": links[int(line_item_id)]["lineItem"]["label"], **score}
        )
        return UpdateScoreStatus.SUCCESS


class Members(NamesRoleProvisioningService):
    def get_context_by_id(self) -> Context:
        return Context("gpu-101", "GPU 101", "GPU 101")

    def get_member_data_page(self, page: int = 1, limit: int = 50, **_: Any) -> Json:
        users = list(PEOPLE)[(page - 1) * limit :]
        return {
            "content": [member(user) for user in users[:limit]],
            "has_next": len(users) > limit,
        }


@app.get("/frame")
def frame() -> str:
    """The LMS's page around a tool."""
    return f'<iframe title="Tool" width="800" height="500" src="/open?{escape(request.query_string.decode())}">'


@app.get("/open")
def open_tool() -> ResponseReturnValue:
    """`place` is a link's number, or `new` to ask for one."""
    login = Login(None, Platform())
    login.set_lti_message_hint(place=request.args["place"])
    return login.initiate_login(request.args["user"])


@app.get("/authorize")
def authorize() -> str:
    return Launch(FlaskRequest(None), Platform()).lti_launch()


@app.get("/jwks")
def jwks() -> Json:
    return Platform().get_jwks()


@app.post("/token")
def token() -> Json:
    return Platform().get_access_token(request.form.to_dict())


@app.post("/links")
def add_links() -> str:
    links.extend(Platform().validate_deeplinking_resp(request.form.to_dict()))
    return "".join(f"<p>Linked: {escape(link['title'])}</p>" for link in links)


@app.get("/members")
def members() -> Response:
    service = Members(FlaskRequest(None), Platform(), own("/members"))
    page = service.handle_get_members().result
    reply = jsonify(page)
    if "next" in page:
        reply.headers["Link"] = generate_next_link(page["next"])
    return reply


@app.post("/columns/<column>/scores")
def take_score(column: str) -> ResponseReturnValue:
    service = Grades(FlaskRequest(None), Platform(), own("/columns"))
    reply = service.handle_resp(service.handle_update_score, line_item_id=column)
    return reply.message, reply.code


@app.get("/gradebook")
def gradebook() -> Response:
    return jsonify(scores)


serve(app)
