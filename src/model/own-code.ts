/** The address of the folder that holds everyrun's code. Bundled or not, this module is one level below it. */
export const OWN_CODE = new URL("..", import.meta.url).href;
