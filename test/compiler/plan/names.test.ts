import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CAPABILITY_NAME } from "../../../src/compiler/manifest/names.js";
import { reasonToSkip } from "../../../src/compiler/plan/assign.js";
import { groupFiles } from "../../../src/compiler/plan/naming/file-names.js";
import { nameOperations } from "../../../src/compiler/plan/naming/names.js";
import { apiOf } from "../../support/specs.js";

function operationsOf(ids: Record<string, string | undefined>) {
  return apiOf(
    Object.fromEntries(Object.entries(ids).map(([route, operationId]) => [route, { operationId }])),
  ).operations;
}

function fern(group: unknown, method: string) {
  return { "x-fern-sdk-group-name": group, "x-fern-sdk-method-name": method };
}

describe("names", () => {
  it.each([
    ["GET /pets/{id}", "getPetById", "get_pet_by_id"],
    ["POST /orders", "placeOrderUsingPOST_2", "place_order"],
    ["GET /api/v1/books/{id}", "getOne_3", "get_book"],
    ["GET /system/user/list", "list", "list_user"],
    ["GET /items/{item_id}", "read_thing_items__item_id__get", "read_thing"],
    ["GET /clinics", "getCollectionResource-clinic-get", "list_clinics"],
    ["GET /api/policies/{no}/claims", "查询理赔", "list_policy_claims"],
    ["POST /policies", undefined, "create_policy"],
    ["GET /brand/delete/{id}", undefined, "delete_brand"],
    ["GET /reports", "3f2a9c1e7b4d4e0fa1b2c3d4e5f60718", "list_reports"],
    ["DELETE /cart/{id}", "updateCartItem", "delete_cart"],
    ["POST /goods/preview", "preview", "preview_goods"],
    ["GET /Orders(Year={y},No='{n}')", undefined, "get_order"],
    ["GET /Orders({id})/Items", undefined, "list_order_items"],
    ["GET /", undefined, "get_root"],
    ["GET /用户/列表", undefined, "list_user"],
    ["GET /保单/{id}/理赔详情", undefined, "get_policy_claim_detail"],
    ["GET /用户/未删除", undefined, "get_user"],
    ["POST /身份证/核验", undefined, "check_id_card"],
    ["POST /user/createUser", undefined, "create_user"],
    ["POST /staff/account-create", undefined, "create_staff_account"],
    ["GET /runs/{id}", undefined, "get_run"],
    ["GET /sys/post/{id}", "get_2", "get_post"],
    ["POST /sys/post", "save_3", "save_post"],
    ["GET /api/api-keys", undefined, "list_api_keys"],
    ["GET /api/me/keys", "getApiKeys", "get_api_keys"],
    ["GET /pets", "getPets", "get_pets"],
    ["GET /wish-list", "wish_list", "wish_list"],
    ["GET /lists", "listLists", "list_lists"],
    ["GET /users/{userName}", "getUserByUserName", "get_user_by_user_name"],
    // FastAPI
    ["POST /user", "create_user_user__post", "create_user"],
    ["GET /items", "read_items_api_v1_items__get", "read_items"],
    ["GET /users/me", "users-read_user_me", "read_user_me"],
    ["POST /auth/user", "create_user_user__post", "create_user"],
    // Django
    [
      "POST /store/staff-account/create/",
      "store_staff_account_create_create",
      "create_store_staff_account",
    ],
    ["POST /api/dm/actions/", "api_dm_actions_create", "create_dm_action"],
    ["PATCH /api/v1/tasks/{id}/", "api_v1_tasks_partial_update", "patch_task"],
    ["GET /tasks/{id}/", "tasks_retrieve_2", "get_task"],
    ["GET /task/list/", "task_list_list", "list_task"],
    ["POST /orders/{id}/ship/", "orders_ship_create", "post_order_ship"],
    ["GET /refund-reasons/", "refund_reasons_list", "list_refund_reasons"],
    ["GET /billing/refund/{id}/", "billing_refund_retrieve", "get_billing_refund"],
    ["PUT /audit-rules/{id}/", "audit_rules_update", "update_audit_rule"],
    ["POST /posts/add", "add_post", "add_post"],
    ["GET /api/v1/orders/{id}", "apiV1OrdersIdGet", "get_order"],
    ["POST /v1/refunds/{refund}", "PostRefundsRefund", "update_refund"],
    // Laravel
    ["POST /users", "App\\Http\\Controllers\\UserController::store", "create_user"],
    ["POST /api/photos", "store", "create_photo"],
    ["DELETE /api/photos/{photo}", "destroy", "delete_photo"],
    ["GET /photos", "photo.index", "list_photos"],
    ["POST /claims/{id}/approve", "approve", "approve_claim"],
    ["GET /api/v1/zones/{id}", "getApiV1ZonesId", "get_zone"],
    ["GET /api/v1/zones/{id}", "getApiV1ZonesById", "get_zone"],
    ["POST /api/zones/store", "postApiZonesStore", "create_zone"],
    // OData
    ["POST /Trips({id})/Acme.Travel.Models.Share", undefined, "share_trip"],
    ["GET /Me/Acme.Travel.GetAirline()", undefined, "get_me_airline"],
    ["POST /Travel({id})/TravelService.acceptTravel", undefined, "accept_travel"],
    ["GET /Airlines", "Airlines.Airline.ListAirline", "list_airline"],
    ["GET /Trips/$count", "Trips.GetCount-2ec1", "trips_get_count"],
    ["POST /me/microsoft.graph.sendMail", "me.microsoft.graph.sendMail", "me_send_mail"],
    ["GET /catalog", "searchTools", "search_tools_catalog"],
  ])("%s (%s) is %s", (route, id, name) => {
    expect(nameOperations(operationsOf({ [route]: id })).get(route)).toBe(name);
  });

  it.each([
    [
      "GET /zones/{id}",
      { summary: "Display the specified resource.", operationId: "displayTheSpecifiedResource" },
      "get_zone",
    ],
    ["PUT /zones/{id}", { summary: "Rename a zone", operationId: "renameAZone" }, "rename_zone"],
    ["GET /dm/v", fern("views", "list"), "list_views"],
    ["GET /dm/v/{id}", fern(["projects", "views"], "get"), "get_projects_view"],
    ["PATCH /me", fern("users", "updateCurrentUser"), "update_current_user"],
    ["POST /v2/e", fern("v2", "embed"), "embed"],
    ["GET /pets", fern(undefined, "list"), "list_pets"],
  ])("%s (%j) is %s", (route, operation, name) => {
    expect(nameOperations(apiOf({ [route]: operation }).operations).get(route)).toBe(name);
  });

  it.each([
    [{ "x-fern-audiences": ["internal"] }, "x-fern-audiences"],
    [{ "x-fern-audiences": ["internal", "customers"] }, undefined],
    [{ "x-fern-audiences": [] }, undefined],
    [{ "x-fern-ignore": true }, "x-fern-ignore"],
  ])("an operation with %j is skipped for %s", (operation, reason) => {
    expect(apiOf({ "GET /pets": operation }).operations.map((it) => reasonToSkip(it))).toEqual([
      reason,
    ]);
  });

  it("tells rivals apart with words", () => {
    const names = nameOperations(
      operationsOf({
        "GET /v1/reports": "findReports",
        "GET /v2/reports": "findReports_1",
        "GET /files": "fetchFile",
        "GET /files/{name}": "fetchFile",
        "GET /ping": "ping",
        "POST /ping": "ping",
      }),
    );
    expect([...names.values()].sort()).toEqual([
      "fetch_file",
      "fetch_file_by_name",
      "find_reports_v1",
      "find_reports_v2",
      "ping_get",
      "ping_post",
    ]);
  });

  it("gives any operations valid, unique names, in any order", () => {
    const word = fc.constantFrom(
      "a",
      "users",
      "{id}",
      "用户",
      "1",
      "delete",
      "x".repeat(60),
      "a-b",
      "a_b",
    );
    const route = fc
      .tuple(fc.constantFrom("GET", "POST"), fc.array(word, { maxLength: 6 }))
      .map(([method, parts]) => `${method} /${parts.join("/")}`);
    const ids = fc.dictionary(
      route,
      fc.option(fc.oneof(word, fc.string({ maxLength: 90 })), { nil: undefined }),
    );
    fc.assert(
      fc.property(ids, fc.constantFrom("", "acme", "9"), (byRoute, prefix) => {
        const operations = operationsOf(byRoute);
        const names = nameOperations(operations, { prefix });
        expect(new Set(names.values()).size).toBe(operations.length);
        for (const name of names.values()) expect(name).toMatch(CAPABILITY_NAME);
        expect(nameOperations(operations.toReversed(), { prefix })).toEqual(names);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it("gives tags file names that are safe on any disk", () => {
    const { operations } = apiOf({
      "GET /api/claims/a": { tags: ["理赔"] },
      "GET /api/claims/b": { tags: ["理赔"] },
    });
    const files = groupFiles(["Pets", "pets", "aux", "../..", "理赔"], operations);
    expect(Object.fromEntries(files)).toEqual({
      pets: "pets",
      Pets: expect.stringMatching(/^pets-\w{6}$/),
      aux: "aux-api",
      "../..": "tools",
      理赔: "claims",
    });
  });
});
