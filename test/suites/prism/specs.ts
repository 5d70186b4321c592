import type { PrismOptions } from "./prism.js";

/** Requests that are right, and that Prism refuses. */
interface Exception {
  route: RegExp;
  /** Prism's status and message. */
  says: RegExp;
  requests: number;
  why: string;
}

interface Spec extends PrismOptions {
  file: string;
  exceptions?: Exception[];
}

const overlap = (route: RegExp, requests: number): Exception => ({
  route,
  says: /must match exactly one schema in oneOf/,
  requests,
  why: "Spec: the branches of a oneOf overlap. Prism: it does not use a discriminator to choose.",
});

const multipartFields = (route: RegExp, requests: number): Exception => ({
  route,
  says: /^422 Request body property \w+ must be array/,
  requests,
  why: "Prism: it reads every multipart field as one string, unless the field has a style.",
});

const delimitedObject = (route: RegExp, requests: number): Exception => ({
  route,
  says: /^500 .* delimited style is only applicable to array/,
  requests,
  why: "Prism: it throws on a spaceDelimited or pipeDelimited object, which OpenAPI allows.",
});

const springBean = (route: RegExp, requests: number): Exception => ({
  route,
  says: /^422 Request query must have required property '(pageable|employee)'$/,
  requests,
  why: "Prism: it looks for an object parameter's own name, where style form sends its fields.",
});

const komgaAccept: Exception = {
  route: /^GET \/api\/v1\/books\/{bookId}\/pages\/{pageNumber}$/,
  says: /^422 Request header parameter accept\.0 must be object/,
  requests: 2,
  why: "Spec: Accept is a list of objects. Prism: it checks a parameter that OpenAPI says to ignore.",
};

export const SPECS: Spec[] = [
  { file: "circular.json" },
  { file: "discord.json" },
  { file: "discriminators.json", exceptions: [overlap(/^(PATCH|POST) /, 11)] },
  {
    file: "docker-engine-1.52.yaml",
    exceptions: [
      {
        route: /^POST \/build$/,
        says: /^422 Request header parameter content-type must be equal/,
        requests: 1,
        why: "Spec: it consumes only application/octet-stream, and its Content-type parameter forbids that.",
      },
      {
        route: /^POST .*\/(resize|push)$/,
        says: /^415 .*No supported content types/,
        requests: 2,
        why: "Spec: it names a body's media type and no body, so the tool offers one.",
      },
    ],
  },
  {
    file: "fastapi-airflow.yaml",
    exceptions: [
      {
        route: /^(GET|PATCH) /,
        says: /^422 (Request query parameter \w+ must be array,null(; |$))+$/,
        requests: 12,
        why: "Prism: it reads a query list of one item as a string when the type is array or null.",
      },
    ],
  },
  { file: "file-uploads.json", exceptions: [multipartFields(/multipart-formdata$/, 1)] },
  { file: "form-data.json" },
  {
    file: "grpc-gateway.swagger.json",
    exceptions: [
      {
        route: /{\w+\.\w+}/,
        says: /^404 Route not resolved/,
        requests: 10,
        why: "Prism: its router matches no path variable that has a dot in its name.",
      },
      {
        route: /{stringValue}\/{uint32Value}|{parent}\/books$/,
        says: /^404 Route not resolved/,
        requests: 4,
        why: "Prism: its router matches one segment, where the value's pattern demands a slash.",
      },
      {
        route: /overwriterequestcontenttype$/,
        says: /^422 Request body must be object$/,
        requests: 2,
        why: "Prism: it cannot parse an object sent as application/x-bar-mime, the only type allowed.",
      },
    ],
  },
  { file: "multifile-petstore/spec/swagger.yaml" },
  { file: "oai-pass-3.0/api-with-examples.yaml" },
  { file: "oai-pass-3.0/callback-example.yaml" },
  { file: "oai-pass-3.0/link-example.yaml" },
  { file: "oai-pass-3.0/petstore-expanded.yaml" },
  { file: "oai-pass-3.0/petstore.yaml" },
  { file: "oai-pass-3.0/uspto.yaml" },
  {
    file: "parameter-styles.json",
    exceptions: [
      multipartFields(/\/form-data$/, 1),
      delimitedObject(/Delimited$/, 6),
      {
        route: /\/form-data\/form$/,
        says: /^422 Reserved characters used in request body$/,
        requests: 1,
        why: "Prism: it wants commas percent-encoded in a multipart field, where nothing is.",
      },
      {
        route: /\/headers/,
        says: /^500 Cannot read properties of undefined/,
        requests: 3,
        why: "Prism: it throws when an optional header of type object is absent.",
      },
      {
        route: /\/path\//,
        says: /^500 .* is not a function$/,
        requests: 8,
        why: "Prism: it throws on a path value with commas, which an unexploded object must have.",
      },
    ],
  },
  {
    file: "petstore-v2.json",
    exceptions: [
      {
        route: /^(POST|PUT) \/(user|store)/,
        says: /^415 /,
        requests: 10,
        why: "Spec: these bodies have no consumes. Prism: it then accepts no media type at all.",
      },
    ],
  },
  { file: "petstore-v3.json" },
  { file: "security-schemes.json" },
  { file: "spring-petclinic.yml" },
  {
    file: "springdoc-data-rest-3.1.json",
    exceptions: [
      overlap(/ \/pets/, 6),
      {
        route: /^(PUT|PATCH) /,
        says: /^422 Request body property id must match format "uuid"$/,
        requests: 12,
        why: "Spec: the path's id may be any text, while the body's id, which repeats it, is a UUID.",
      },
    ],
  },
  {
    file: "springdoc-komga-3.0.json",
    exceptions: [
      komgaAccept,
      overlap(/^POST \/api\/v1\/(books|series)\/list/, 3),
      {
        route: /\/match\/comicrack$/,
        says: /^415 /,
        requests: 2,
        why: "Spec: a file upload is declared as JSON. Spring reads it only as multipart.",
      },
    ],
  },
  { file: "springdoc-komga-3.1.json", exceptions: [komgaAccept] },
  { file: "springdoc-pageable-3.0.json", exceptions: [springBean(/^GET \/$/, 2)] },
  { file: "springdoc-suffixed-ids-3.1.json", exceptions: [springBean(/\/update$/, 4)] },
  // Prism is too slow to load Stripe's replies, whose schemas all refer to each other.
  {
    file: "stripe-2023.yaml",
    requestsOnly: true,
    exceptions: [
      {
        route: /^(GET|POST) /,
        says: /^422 (Request (body property|query parameter) \S+ must have required property '\w+'(; |$))+$/,
        requests: 49,
        why: "Prism: it makes an empty object of each deepObject that was not sent, then misses its fields.",
      },
      {
        route: /^POST /,
        says: /^415 .*Cannot deserialize JSON object array/,
        requests: 20,
        why: "Prism: it wants JSON for a form's list of objects, where Stripe declares deepObject.",
      },
    ],
  },
  // It requires Basic and Bearer together, which one Authorization header cannot hold.
  {
    file: "swashbuckle-exceptionless.json",
    checkSecurity: false,
    exceptions: [
      {
        route: /^GET .*\/events\/submit/,
        says: /^422 Request query parameter parameters\.0 must be object$/,
        requests: 4,
        why: "Spec: a list of objects in a query, for which no style gives a form. Prism accepts none.",
      },
    ],
  },
];
