import { URLPattern as Pattern } from "urlpattern-polyfill/urlpattern";
import { defineInterface } from "../webidl.js";

export const URLPattern = Pattern;

const SHOWN = "protocol username password hostname port pathname search hash hasRegExpGroups";
defineInterface(URLPattern, "URLPattern", SHOWN.split(" "));
